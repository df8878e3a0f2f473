# `make up` writes the passwords to .env and starts this. docs/deploying.md has the rest.

x-settings: &settings
  REFEREE_DATABASE_URL: postgresql://referee:${REFEREE_DATABASE_PASSWORD:?run make .env}@${REFEREE_DATABASE_HOST:-postgres}/referee
  REFEREE_BROKER_URL: redis://:${REFEREE_BROKER_PASSWORD:?run make .env}@${REFEREE_BROKER_HOST:-redis}/0
  REFEREE_PUBLIC_URL: ${REFEREE_PUBLIC_URL:-}
  REFEREE_PROXIES: ${REFEREE_PROXIES:-}
  REFEREE_TABLES: ${REFEREE_TABLES:-}
  REFEREE_LOG_DAYS: ${REFEREE_LOG_DAYS:-}
  REFEREE_LOG_MB: ${REFEREE_LOG_MB:-}

x-logging: &logging
  driver: json-file
  options: { max-size: 10m, max-file: "3" }

x-referee: &referee
  image: ${REFEREE_IMAGE:-referee-server}
  environment: *settings
  init: true
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]
  logging: *logging
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  healthcheck:
    test: ["CMD-SHELL", "find /tmp/pulse -mmin -2 | grep -q ."]
    interval: 10s
    start_period: 10m # a first start builds the sandbox's image

# Bots run in containers beside this one. The socket is as good as root, so only workers get it.
x-worker: &worker
  <<: *referee
  user: root
  environment:
    <<: *settings
    REFEREE_DATA: /builds
    REFEREE_SANDBOX: docker
    REFEREE_SANDBOX_BASE: ${REFEREE_SANDBOX_BASE:-}
    REFEREE_SANDBOX_IMAGE: ${REFEREE_SANDBOX_IMAGE:-}
    REFEREE_BUILD_NETWORK: ${REFEREE_BUILD_NETWORK:-}
    REFEREE_DOCKER_RELAY: ${REFEREE_DOCKER_RELAY:-}
    UV_DEFAULT_INDEX: # passed on only if it is set
  working_dir: /builds
  volumes:
    - ${REFEREE_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    - builds:/builds
  stop_grace_period: 30s

services:
  site:
    <<: *referee
    command: service site --bind 0.0.0.0:8000 --published ${REFEREE_LISTEN:-127.0.0.1:8000}
    environment:
      <<: *settings
      REFEREE_OIDC_ISSUER: ${REFEREE_OIDC_ISSUER:-}
      REFEREE_OIDC_CLIENT_ID: ${REFEREE_OIDC_CLIENT_ID:-}
      REFEREE_OIDC_CLIENT_SECRET: ${REFEREE_OIDC_CLIENT_SECRET:-}
      REFEREE_OIDC_SCOPES: ${REFEREE_OIDC_SCOPES:-}
      REFEREE_OIDC_ID_CLAIM: ${REFEREE_OIDC_ID_CLAIM:-}
      REFEREE_OIDC_LABEL: ${REFEREE_OIDC_LABEL:-}
    ports: ["${REFEREE_LISTEN:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  scheduler:
    <<: *referee
    command: service scheduler

  worker:
    <<: *worker
    command: service worker

  tables:
    <<: *worker
    command: service tables

  migrate:
    <<: *referee
    build:
      context: .
      dockerfile: server/Dockerfile
      network: ${REFEREE_BUILD_NETWORK:-default}
      args:
        BASE_IMAGE: ${REFEREE_SERVER_BASE:-python:3.13-slim}
        GAMES: ${REFEREE_GAMES:-}
    command: admin migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck: { disable: true }

  postgres:
    image: ${REFEREE_POSTGRES_IMAGE:-postgres:17}
    environment:
      POSTGRES_USER: referee
      POSTGRES_PASSWORD: ${REFEREE_DATABASE_PASSWORD:?run make .env}
      # From version 18 the image has another default, and refuses a volume here unless told.
      PGDATA: /var/lib/postgresql/data
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=referee"]
      interval: 5s
      start_period: 1m

  # It holds only wake-up calls and rate limits, so it keeps nothing.
  redis:
    image: ${REFEREE_REDIS_IMAGE:-redis:7}
    command: ["sh", "-c", "echo \"requirepass $$REDISCLI_AUTH\" | exec redis-server - --save '' --maxmemory 256mb"]
    environment:
      REDISCLI_AUTH: ${REFEREE_BROKER_PASSWORD:?run make .env}
    user: redis
    init: true
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 30s

volumes:
  database:
  builds:
