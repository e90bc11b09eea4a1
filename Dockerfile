FROM python:3.11-slim

COPY pyproject.toml requirements.txt README.md LICENSE /app/
COPY src /app/src
RUN python -m venv /opt/sokoban \
    && /opt/sokoban/bin/pip install --no-cache-dir --constraint /app/requirements.txt /app

COPY tools/image_launcher.sh /opt/sokoban/bin/launcher
RUN chmod 755 /opt/sokoban/bin/launcher \
    && ln -s /opt/sokoban/bin/launcher /bin/sokoban \
    && ln -s /opt/sokoban/bin/sokoban-player /bin/sokoban-player \
    && /bin/sokoban run --seed 0 --out warm-up > /dev/null \
    && rm -r warm-up \
    && chmod -R a+rX /opt/sokoban/compiled

# No USER: the platform's local runner mounts a folder that only its owner and root can enter.
# Any uid that a runtime picks will do, as the game writes nothing in the image.
WORKDIR /tmp
ENV COGAME_HOST=0.0.0.0 \
    COGAME_PORT=8080 \
    PYTHONUNBUFFERED=1
EXPOSE 8080
CMD ["/bin/sokoban", "serve"]
