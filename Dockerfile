FROM python:3.12-slim

# "cpu" avoids 5 GB of CUDA files. For a GPU, name a CUDA build, such as cu132.
ARG TORCH_BACKEND=cpu

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY claimstream claimstream
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode \
        --torch-backend "$TORCH_BACKEND" --constraints constraints.txt . \
    && useradd --create-home claimstream \
    && install -d -o claimstream /models

USER claimstream
WORKDIR /home/claimstream
ENV HF_HOME=/models XDG_CACHE_HOME=/models/cache
EXPOSE 8765
ENTRYPOINT ["claimstream"]
CMD ["serve", "--host", "0.0.0.0"]
