# What a bot sees under the Docker back end. Referee builds this when it is first needed.
ARG BASE_IMAGE=debian:trixie-slim
FROM ${BASE_IMAGE}
WORKDIR /opt/agent
CMD ["python3", "-m", "referee_sandbox.backends.docker.agent"]

# The JDK's installer wants a folder for manual pages, which slim images lack.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        python3 python-is-python3 python3-numpy python3-seccomp \
        gcc g++ libc6-dev make rustc golang-go default-jdk-headless nodejs \
    && rm -rf /var/lib/apt/lists/* \
    && ln -s python3 /usr/bin/py

# Last, so that a new release reuses the toolchains' layer.
COPY referee_sandbox /opt/agent/referee_sandbox
RUN python3 -m compileall -q /opt/agent && mkdir /bot
