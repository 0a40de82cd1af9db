# One image for the server and the workers. See docs/deployment.md.
FROM python:3.11-slim-bookworm AS build

RUN python -m venv /opt/gradrill
ENV PATH=/opt/gradrill/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source

# torch's default build brings 3 GB of CUDA, so the CPU build comes first, from its own index.
ARG TORCH_INDEX
COPY constraints.txt .
RUN pip install --no-deps --constraint constraints.txt \
    --index-url "${TORCH_INDEX:?Set it to the index of the CPU builds of PyTorch}" torch

COPY . .
RUN pip install --constraint constraints.txt ".[torch,cluster]" \
    && python -c "import torch; assert torch.version.cuda is None, 'This is not a CPU build'"


FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home gradrill \
    && install --directory --owner gradrill --mode 700 /data
COPY --from=build /opt/gradrill /opt/gradrill
ENV PATH=/opt/gradrill/bin:$PATH GRADRILL_DATA=/data

USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["gradrill", "serve", "--host", "0.0.0.0"]
