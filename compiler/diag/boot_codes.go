package diag

// Boot data, as a server will read it. docs/boot-data.md describes each code.
const (
	BootHeader          Code = "boot-header"
	BootSize            Code = "boot-size"
	BootMIME            Code = "boot-mime"
	CloudConfigSyntax   Code = "cloud-config-syntax"
	CloudConfigKey      Code = "cloud-config-key"
	CloudConfigValue    Code = "cloud-config-value"
	FileMode            Code = "file-mode"
	FileEncoding        Code = "file-encoding"
	UnitSyntax          Code = "unit-syntax"
	UnitSetting         Code = "unit-setting"
	UnitRepeat          Code = "unit-repeat"
	ShellSyntax         Code = "shell-syntax"
	ScriptLineEnds      Code = "script-line-ends"
	LeftoverPlaceholder Code = "leftover-placeholder"
	UnusedPlaceholder   Code = "unused-placeholder"
	BrokenIndent        Code = "broken-indent"
)
