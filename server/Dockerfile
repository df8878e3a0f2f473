# The site, the scheduler and the workers. Build it from the top of the repository.
ARG BASE_IMAGE=python:3.13-slim
FROM ${BASE_IMAGE}

ENV PYTHONUNBUFFERED=1 UV_SYSTEM_CERTS=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
RUN pip install --no-cache-dir --quiet uv && uv venv --quiet /opt/referee

WORKDIR /source
COPY pyproject.toml requirements.lock ./
# The lock also has the tools for development, so here it only fixes the versions.
RUN uv pip install --quiet --python /opt/referee -r pyproject.toml -c requirements.lock
COPY . .
RUN uv pip install --quiet --python /opt/referee --no-deps . \
    && useradd --system referee && install -d -o referee -m 700 /data

ENV PATH=/opt/referee/bin:$PATH REFEREE_DATA=/data REFEREE_PULSE_FILE=/tmp/pulse
WORKDIR /data
USER referee
ENTRYPOINT ["referee"]
