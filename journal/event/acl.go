package event

// ACL is one entry of Kafka's access control list. Its words are spelt as Kafka's manual spells
// them: TransactionalId, Prefixed, DescribeConfigs, Allow.
type ACL struct {
	ResourceType   string `json:"resourceType"`
	ResourceName   string `json:"resourceName"`
	PatternType    string `json:"patternType"`
	Principal      string `json:"principal"`
	Host           string `json:"host"`
	Operation      string `json:"operation"`
	PermissionType string `json:"permissionType"`
}

// ACLSubject names the stream of all ACLs on a resource name.
func ACLSubject(environment string, acl ACL) Subject {
	subject := Subject{Environment: environment, Stream: "acl/" + acl.ResourceType + ":" + acl.ResourceName}
	if acl.ResourceType == "Topic" && acl.PatternType == "Literal" && acl.ResourceName != "*" {
		subject.Topics = []string{acl.ResourceName}
	}
	return subject
}

// The changes to ACLs. Each undoes the other.
var (
	CreateACL = defineAction[ACL]("acl", "create", "created")
	DeleteACL = defineAction[ACL]("acl", "delete", "deleted")
)
