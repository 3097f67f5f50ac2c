// Package terraform tests the port from Terraform, with HCL's own evaluator as the
// judge of what an expression means.
package terraform
