package aws

import (
	"regexp"
	"strings"
)

const trunkKey = "vpcresources.k8s.aws/trunk-eni-id"

var (
	// cniPattern mirrors createENI in amazon-vpc-cni-k8s, pkg/awsutils/awsutils.go.
	cniPattern    = regexp.MustCompile(`^aws-K8S-(i-[0-9a-f]+)$`)
	ciliumPattern = regexp.MustCompile(`^Cilium-CNI \((i-[0-9a-f]+)\)$`)
	// templatePattern covers Karpenter's present names and its early ones.
	templatePattern = regexp.MustCompile(`^(?:karpenter\.k8s\.aws/|Karpenter-.+-)\d+$`)
)

// interfacePrint also returns the instance that the interface was made for, if it says.
// The CNI tags interfaces that it did not make, so its tags count only with its description.
func interfacePrint(n netInterface) (mark fingerprint, node string) {
	if n.managed {
		return fingerprint{}, ""
	}
	node = n.tags["node.k8s.amazonaws.com/instance_id"]
	if match := cniPattern.FindStringSubmatch(n.description); match != nil && node != "" {
		return fingerprint{controller: controllerCNI, evidence: "description and instance tag"}, match[1]
	}
	if match := ciliumPattern.FindStringSubmatch(n.description); match != nil {
		return fingerprint{controller: controllerCilium, evidence: "description"}, match[1]
	}
	// amazon-vpc-resource-controller-k8s, pkg/aws/ec2/api/helper.go.
	if (n.description == "aws-k8s-trunk-eni" || n.description == "aws-k8s-branch-eni") && n.tags["eks:eni:owner"] == "eks-vpc-resource-controller" {
		return fingerprint{controller: controllerResources, evidence: "description and owner tag"}, node
	}
	if n.tags["eks:kubernetes-cni-node-name"] != "" {
		return fingerprint{controller: controllerAutoMode, evidence: "node tag"}, ""
	}
	return karpenterPrint(n.resource), ""
}

// karpenterPrint mirrors GetTags in karpenter-provider-aws, pkg/utils/utils.go. An auto scaling
// group would replace its instance, and EKS Auto Mode removes its own.
func karpenterPrint(r resource) fingerprint {
	pool := r.tags["karpenter.sh/nodepool"] + r.tags["karpenter.sh/provisioner-name"]
	if pool == "" || r.tags["aws:autoscaling:groupName"] != "" || r.tags["eks:kubernetes-node-pool-name"] != "" {
		return fingerprint{}
	}
	return fingerprint{controller: controllerKarpenter, evidence: "node pool tag"}
}

// templatePrint mirrors LaunchTemplateName in its pkg/providers/launchtemplate.
func templatePrint(r resource) fingerprint {
	if !templatePattern.MatchString(r.name) {
		return fingerprint{}
	}
	return fingerprint{controller: controllerKarpenter, evidence: "name"}
}

// volumePrint follows aws-ebs-csi-driver, docs/tagging.md. Kubernetes' former built-in driver
// wrote the same created-for tags.
func volumePrint(r resource) fingerprint {
	const createdFor = "kubernetes.io/created-for/"
	if r.tags["CSIVolumeName"] == "" && !r.tags.hasPrefix(createdFor) {
		return karpenterPrint(r)
	}
	owner := strings.Trim(r.tags[createdFor+"pvc/namespace"]+"/"+r.tags[createdFor+"pvc/name"], "/")
	return fingerprint{controller: controllerCSI, owner: owner, evidence: "volume tags"}
}

// snapshotPrint accepts no volume tag, because backup tools copy those to their own snapshots.
func snapshotPrint(r resource) fingerprint {
	if r.tags["CSIVolumeSnapshotName"] == "" || r.tags.hasPrefix("aws:backup:") || r.tags.hasPrefix("aws:dlm:") {
		return fingerprint{}
	}
	return fingerprint{controller: controllerCSI, evidence: "snapshot tag"}
}

// controlPlaneOf returns the EKS cluster that an interface connects to the VPC, or "".
func controlPlaneOf(n netInterface) string {
	if name, found := strings.CutPrefix(n.description, "Amazon EKS "); found {
		return name
	}
	return ""
}
