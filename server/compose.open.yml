# Lets workers on other hosts in. The traffic is not encrypted, so use a private network or a VPN.
services:
  postgres:
    ports: ["${REFEREE_PRIVATE_ADDRESS:?set it to this host's private address}:${REFEREE_DATABASE_PORT:-5432}:5432"]
  redis:
    ports: ["${REFEREE_PRIVATE_ADDRESS:?set it to this host's private address}:${REFEREE_BROKER_PORT:-6379}:6379"]
