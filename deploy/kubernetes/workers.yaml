apiVersion: apps/v1
kind: Deployment
metadata:
  name: nimgrid-worker
  # namespace: default # --namespace
  labels: &worker-labels
    app.kubernetes.io/name: nimgrid
    app.kubernetes.io/component: worker
spec:
  replicas: 2 # --workers
  selector:
    matchLabels: *worker-labels
  template:
    metadata:
      labels: *worker-labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        # A worker only dials out, so it has no probe. If it hangs, its leases go to the others.
        - name: worker
          image: nimgrid # --image
          args:
            - worker
            - --access=/credentials/worker-access.json
            - --name=$(POD)
            - --threads=$(CORES)
            - --memo=/memo
            - --memo-size=8GB
          env:
            - name: POD
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: CORES
              valueFrom: { resourceFieldRef: { resource: limits.cpu } }
          # envFrom: [{ secretRef: { name: nimgrid-blocks } }] # --blocks-secret
          resources:
            # The requests are the same.
            limits:
              cpu: "2" # --threads
              memory: 4Gi # --memory
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: memo, mountPath: /memo }
            - { name: credentials, mountPath: /credentials, readOnly: true }
      volumes:
        - { name: memo, emptyDir: { sizeLimit: 10Gi } }
        - name: credentials
          secret:
            secretName: nimgrid-credentials
            defaultMode: 0440
            items:
              - { key: worker-access.json, path: worker-access.json }
