apiVersion: v1
kind: Service
metadata:
  name: nimgrid-coordinator
  # namespace: default # --namespace
  labels: &service-labels
    app.kubernetes.io/name: nimgrid
    app.kubernetes.io/component: coordinator
spec:
  selector: *service-labels
  ports:
    - name: grpc
      port: 7070
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nimgrid-coordinator
  # namespace: default # --namespace
  labels: &coordinator-labels
    app.kubernetes.io/name: nimgrid
    app.kubernetes.io/component: coordinator
spec:
  # One process owns a store.
  replicas: 1
  serviceName: nimgrid-coordinator
  selector:
    matchLabels: *coordinator-labels
  template:
    metadata:
      labels: *coordinator-labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: coordinator
          image: nimgrid # --image
          args:
            - coordinator
            - --listen=0.0.0.0:7070
            # The store's own access files serve the probes, `kubectl exec` and a forwarded port.
            - --advertise=127.0.0.1
            - --worker-access=/credentials/worker-access.json
            - --tls-cert=/credentials/tls.crt
            - --tls-key=/credentials/tls.key
          env:
            - { name: NIMGRID_STORE, value: /data/store }
            - name: NIMGRID_BLOCKS
              # value: s3://bucket/prefix # --blocks
          # envFrom: [{ secretRef: { name: nimgrid-blocks } }] # --blocks-secret
          ports:
            - { name: grpc, containerPort: 7070 }
          # The kubelet's own gRPC probe can show no credential.
          startupProbe:
            exec: &ask
              command: [nimgrid, workers, --access=/data/store/reader-access.json]
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 300
          readinessProbe: { exec: *ask, periodSeconds: 10, timeoutSeconds: 10 }
          livenessProbe: { exec: *ask, periodSeconds: 30, timeoutSeconds: 20, failureThreshold: 6 }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: credentials, mountPath: /credentials, readOnly: true }
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: credentials
          secret: { secretName: nimgrid-credentials, defaultMode: 0440 }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        # storageClassName: standard # --storage-class
        resources:
          requests:
            storage: 20Gi # --storage
