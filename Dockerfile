FROM python:3.11-slim

# Numba's cache is keyed on the processor, and the image runs on others than the one that built it.
ENV NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_DIR=/home/cog/numba \
    PYTHONUNBUFFERED=1

COPY pyproject.toml requirements.txt README.md LICENSE /app/
COPY src /app/src
RUN python -m venv /opt/sokoban \
    && /opt/sokoban/bin/pip install --no-cache-dir --constraint /app/requirements.txt /app \
    && ln -s /opt/sokoban/bin/sokoban /opt/sokoban/bin/sokoban-player /bin/ \
    && useradd --create-home --uid 1000 cog

USER 1000
WORKDIR /home/cog
RUN /bin/sokoban run --seed 0 --out warm-up > /dev/null && rm -r warm-up

ENV COGAME_HOST=0.0.0.0 \
    COGAME_PORT=8080
EXPOSE 8080
CMD ["/bin/sokoban", "serve"]
