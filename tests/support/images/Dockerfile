# Each target behaves as the public image does, as far as docker-compose.yml relies on it.
# Settings come before packages, since some engines take longer over each step as an image grows.
ARG BASE
FROM ${BASE} AS python
# The host's, in case it reaches its packages through a proxy.
COPY certificates.crt /etc/host.crt
ENV PATH=/usr/local/python/bin:$PATH PIP_CERT=/etc/host.crt SSL_CERT_FILE=/etc/host.crt
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv \
    && python3 -m venv /usr/local/python

FROM ${BASE} AS postgres
ENV PATH=/usr/lib/postgresql/17/bin:$PATH PGDATA=/var/lib/postgresql/data
COPY postgres.sh /
CMD ["setpriv", "--reuid=postgres", "--regid=postgres", "--init-groups", "bash", "/postgres.sh"]
RUN mkdir /etc/postgresql-common \
    && echo "create_main_cluster = false" >/etc/postgresql-common/createcluster.conf \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends postgresql-17 \
    && install -d -o postgres -m 700 /var/lib/postgresql/data

FROM ${BASE} AS redis
WORKDIR /data
RUN apt-get update && apt-get install -y --no-install-recommends redis-server
