# Each target behaves as the public image does, as far as docker-compose.yml relies on it.
ARG BASE
FROM ${BASE} AS python
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv make git
RUN python3 -m venv /usr/local/python
# The host's, in case it reaches its packages through a proxy.
COPY certificates.crt /usr/local/python/certificates.crt
ENV PATH=/usr/local/python/bin:$PATH \
    PIP_CERT=/usr/local/python/certificates.crt SSL_CERT_FILE=/usr/local/python/certificates.crt

FROM ${BASE} AS postgres
RUN apt-get update && apt-get install -y --no-install-recommends postgresql \
    && rm -rf /var/lib/postgresql/17 && install -d -o postgres -m 700 /var/lib/postgresql/data
ENV PATH=/usr/lib/postgresql/17/bin:$PATH PGDATA=/var/lib/postgresql/data
COPY postgres.sh /
USER postgres
CMD ["bash", "/postgres.sh"]

FROM ${BASE} AS redis
RUN apt-get update && apt-get install -y --no-install-recommends redis-server
WORKDIR /data
