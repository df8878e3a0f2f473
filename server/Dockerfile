# The site, the scheduler and the workers. Build it from the top of the repository.
ARG BASE_IMAGE=python:3.13-slim
FROM ${BASE_IMAGE}

ENV PATH=/opt/referee/bin:$PATH REFEREE_DATA=/data REFEREE_PULSE_FILE=/tmp/pulse \
    PYTHONUNBUFFERED=1 UV_SYSTEM_CERTS=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /data
ENTRYPOINT ["referee"]

COPY pyproject.toml requirements.lock /source/
# The lock also has the tools for development, so here it only fixes the versions.
RUN pip install --no-cache-dir --quiet uv && uv venv --quiet /opt/referee && cd /source \
    && uv pip install --quiet --python /opt/referee -r pyproject.toml -c requirements.lock
COPY . /source
# More games: packages such as open_spiel, or folders such as games/my-game.
ARG GAMES
RUN uv pip install --quiet --python /opt/referee --no-deps /source && cd /source \
    && { [ -z "$GAMES" ] || uv pip install --quiet --python /opt/referee -c requirements.lock $GAMES; } \
    && useradd --system referee && install -d -o referee -m 700 /data
USER referee
