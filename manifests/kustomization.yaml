# The chart's default form, without Helm: kubectl apply -k manifests
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- raygate.yaml
images:
- {name: raygate, newName: raygate}  # Put your registry's name for it in newName.
