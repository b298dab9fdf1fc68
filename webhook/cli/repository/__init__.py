"""What a repository holds beside manifests: ignored files, kustomizations and charts."""
