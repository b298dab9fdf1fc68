apiVersion: skaffold/v4beta11
kind: Config
metadata:
  name: raygate
build:
  artifacts:
  - image: raygate
    docker: {dockerfile: Dockerfile}
deploy:
  helm:
    releases:
    - name: raygate
      chartPath: manifests/chart
      namespace: raygate-system
      createNamespace: true
      wait: true
      setValueTemplates:
        image.repository: "{{.IMAGE_REPO_raygate}}"
        image.tag: "{{.IMAGE_TAG_raygate}}"
profiles:
# skaffold dev: a local cluster, rebuilt on every change.
- name: development
  activation:
  - command: dev
  build:
    tagPolicy: {inputDigest: {}}
    local: {push: false}
  patches:
  - op: add
    path: /deploy/helm/releases/0/setValues
    value: {replicas: "1", logLevel: debug}
# skaffold run -p production --default-repo REGISTRY: pushed, and pinned by digest.
- name: production
  build:
    tagPolicy: {gitCommit: {}}
    local: {push: true}
  patches:
  - op: add
    path: /deploy/helm/releases/0/setValueTemplates/image.digest
    value: "{{.IMAGE_DIGEST_raygate}}"
