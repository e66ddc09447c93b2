FROM python:3.12-slim

# The default runtime needs no torch. To add it, name a build: "cpu", or for a GPU such as cu132.
ARG TORCH_BACKEND=
# "[speech]" adds transcription.
ARG EXTRAS=

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY claimstream claimstream
RUN pip install --no-cache-dir uv \
    && if [ -n "$TORCH_BACKEND" ]; then set -- --torch-backend "$TORCH_BACKEND" ".[torch]"; fi \
    && uv pip install --system --no-cache --compile-bytecode "$@" \
        --constraints constraints.txt ".$EXTRAS" \
    && useradd --create-home claimstream \
    && install -d -o claimstream /models

USER claimstream
WORKDIR /home/claimstream
ENV HF_HOME=/models XDG_CACHE_HOME=/models/cache
EXPOSE 8765
ENTRYPOINT ["claimstream"]
CMD ["serve", "--host", "0.0.0.0"]
