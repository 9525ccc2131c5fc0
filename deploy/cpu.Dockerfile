# rtscreen on the CPU. From the project's folder:
#   docker build -f deploy/cpu.Dockerfile -t rtscreen .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY rtscreen rtscreen
COPY drivers drivers
COPY models models
COPY offline offline
RUN python -m venv /opt/rtscreen && /opt/rtscreen/bin/pip install --no-cache-dir ".[devices]"

FROM python:3.11-slim-bookworm
# BrainFlow's Bluetooth boards need these.
RUN apt-get update && apt-get install -y --no-install-recommends libbluetooth3 libdbus-1-3 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/rtscreen /opt/rtscreen
RUN useradd --uid 10001 --create-home --home-dir /data rtscreen
USER 10001
ENV PATH=/opt/rtscreen/bin:$PATH HOME=/data
WORKDIR /data
VOLUME /data
ENTRYPOINT ["rtscreen"]
CMD ["demo"]
