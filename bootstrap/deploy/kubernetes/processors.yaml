# Lets the server run SQL processors as pods; see docs/processors/workers.md. The mode IN_PROC needs none of this.
# Their Secrets hold the server's Kafka credentials, so keep this namespace to operators.
apiVersion: v1
kind: Namespace
metadata:
  name: loupe-processors
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: loupe, namespace: loupe-processors}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [get, create, patch, delete]}
  - {apiGroups: [""], resources: [secrets], verbs: [get, create, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: loupe, namespace: loupe-processors}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: loupe}
subjects:
  - {kind: ServiceAccount, name: loupe, namespace: loupe}
