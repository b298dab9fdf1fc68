FROM python:3.11-slim AS build
WORKDIR /src
COPY pyproject.toml README.md ./
COPY webhook webhook
RUN python -m venv --without-pip /opt/raygate
RUN python -m pip --python /opt/raygate/bin/python install --no-cache-dir .
# Only `raygate sandbox` needs it, and it takes over 80 MB.
RUN python -m pip --python /opt/raygate/bin/python uninstall --yes py-rattler

FROM python:3.11-slim
COPY --from=build /opt/raygate /opt/raygate
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 9443
ENTRYPOINT ["/opt/raygate/bin/raygate"]
CMD ["serve"]
