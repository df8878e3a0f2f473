# Each target behaves as the public image does, as far as docker-compose.yml relies on it.
# Settings come before packages, since some engines take longer over each step as an image grows.
ARG BASE
FROM ${BASE} AS python
# The host's, in case it reaches its packages through a proxy.
COPY certificates.crt /etc/host.crt
ENV PATH=/usr/local/python/bin:$PATH PIP_CERT=/etc/host.crt SSL_CERT_FILE=/etc/host.crt
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv \
    && python3 -m venv /usr/local/python

FROM ${BASE} AS postgres-programs
ENV PATH=/usr/lib/postgresql/17/bin:$PATH
COPY postgres.sh /
CMD ["bash", "/postgres.sh"]
STOPSIGNAL SIGINT
RUN mkdir /etc/postgresql-common \
    && echo "create_main_cluster = false" >/etc/postgresql-common/createcluster.conf \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends postgresql-17

FROM postgres-programs AS postgres
ENV PGDATA=/var/lib/postgresql/data
VOLUME /var/lib/postgresql/data

# The folders of postgres:18, with the programs of 17, which is the version that Debian 13 has.
FROM postgres-programs AS postgres-18
ENV PGDATA=/var/lib/postgresql/18/docker
VOLUME /var/lib/postgresql

FROM ${BASE} AS redis
WORKDIR /data
RUN apt-get update && apt-get install -y --no-install-recommends redis-server
