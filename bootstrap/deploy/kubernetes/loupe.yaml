# The server. Set the image and the brokers, and apply this directory; see docs/operations/install.md.
apiVersion: v1
kind: Namespace
metadata:
  name: loupe
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: loupe, namespace: loupe}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: loupe, namespace: loupe}
data:
  loupe.yaml: |
    name: production
    brokers: [kafka.example.com:9092]
    # sasl: {mechanism: SCRAM-SHA-512, username: loupe, password: "${KAFKA_PASSWORD}"}

    # To run processors as pods, with processors.yaml:
    # processors:
    #   mode: KUBERNETES
    #   kubernetes:
    #     image: registry.example.com/loupe:v1.0.0
    #     loupeUrl: http://loupe.loupe.svc:9991
    #     namespaces: [loupe-processors]
---
# Each key becomes a variable. It has none here, so that applying this again erases none of yours:
#   LOUPE_ADMIN_PASSWORD   without it, the first start logs a generated one
#   LOUPE_METRICS_TOKEN    without it, /metrics is open
#   KAFKA_PASSWORD, or any other name that loupe.yaml uses
apiVersion: v1
kind: Secret
metadata: {name: loupe, namespace: loupe}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: loupe, namespace: loupe}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: loupe
  namespace: loupe
  labels: {app.kubernetes.io/name: loupe}
spec:
  # One server owns the data directory, so the old pod must end before the new one starts.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: loupe}
  template:
    metadata:
      labels: {app.kubernetes.io/name: loupe}
    spec:
      serviceAccountName: loupe
      # Kubernetes would add LOUPE_* variables for the Service, and Loupe reads such variables as flags.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: loupe
          image: registry.example.com/loupe:v1.0.0
          args: [serve, --config=/etc/loupe/loupe.yaml, --data-dir=/var/lib/loupe]
          env:
            - {name: LOUPE_LISTEN, value: ":9991"}
          envFrom:
            - secretRef: {name: loupe}
          ports:
            - {name: http, containerPort: 9991}
          # The port opens after the journal is read, and an upgrade may replay all of it.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 360
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          # Queries may take limits.totalQueryMemory, which is 1GiB by default.
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/loupe, readOnly: true}
            - {name: data, mountPath: /var/lib/loupe}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: loupe}
        - name: data
          persistentVolumeClaim: {claimName: loupe}
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: loupe
  namespace: loupe
  labels: {app.kubernetes.io/name: loupe}
spec:
  selector: {app.kubernetes.io/name: loupe}
  # A full disk makes the pod unready. It still serves reads and metrics, and there is no other to turn to.
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 9991, targetPort: http}
