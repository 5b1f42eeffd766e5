# First make the Secret, with `nimgrid cluster kubernetes --secret-only`. See docs/clusters.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - coordinator.yaml
  - workers.yaml
images:
  - name: nimgrid
    newName: nimgrid # Where you pushed the image.
    newTag: 0.1.0
