# What a bot sees under the Docker back end. Referee builds this when it is first needed.
ARG BASE_IMAGE=debian:trixie-slim

# numpy's own build, as under bubblewrap. Debian's is older, and multiplies matrices far slower.
FROM ${BASE_IMAGE} AS numpy
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-pip
# The host's certificates, in case it reaches its packages through a proxy.
COPY host.crt /
# The version is that of requirements.lock.
RUN cat /etc/ssl/certs/ca-certificates.crt /host.crt >/trusted.crt \
    && pip install --cert /trusted.crt --root /numpy --only-binary :all: --ignore-installed \
        --break-system-packages --no-warn-script-location --root-user-action ignore \
        "numpy==2.4.6"

FROM ${BASE_IMAGE}
WORKDIR /opt/agent
CMD ["python3", "-m", "referee_sandbox.backends.docker.agent"]

# The JDK's installer wants a folder for manual pages, which slim images lack.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        python3 python-is-python3 python3-seccomp \
        gcc g++ libc6-dev make cmake pkgconf rustc cargo golang-go default-jdk-headless nodejs \
        libcjson-dev nlohmann-json3-dev librust-serde-json-dev librust-serde-derive-dev \
        libgoogle-gson-java jq \
    && rm -rf /var/lib/apt/lists/* \
    && ln -s python3 /usr/bin/py
COPY --from=numpy /numpy/usr/local/lib /usr/local/lib

# Last, so that a new release reuses the toolchains' layer.
COPY agent /opt/agent
RUN python3 -m compileall -q /opt/agent && mkdir /bot
