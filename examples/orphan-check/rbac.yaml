apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubesweep
rules:
  - { apiGroups: [""], resources: [nodes, services], verbs: [list] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [gateways], verbs: [list] }
  - { apiGroups: [elbv2.k8s.aws, eks.amazonaws.com], resources: [targetgroupbindings], verbs: [list] }
