package diag

// Terraform files. docs/terraform.md describes each code.
const (
	ShownSecret     Code = "shown-secret"
	UnreadTerraform Code = "unread-terraform"
)
