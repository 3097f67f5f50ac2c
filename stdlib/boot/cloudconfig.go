package boot

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// cloudInitKeys gives the kind of each top-level key that some cloud-init, or
// cloudbase-init, reads.
var cloudInitKeys = sync.OnceValue(func() map[string]value.Kind {
	kinds := map[string]value.Kind{}
	for kind, keys := range map[value.Kind]string{
		value.ListKind: `bootcmd runcmd write_files mounts mount_default_fields fs_setup ssh_genkeytypes
			ssh_key_console_blacklist ssh_fp_console_blacklist`,
		value.MapKind: `ansible apk_repos apt autoinstall ca_certs ca-certs chef chpasswd device_aliases disk_setup drivers fan
			growpart grub_dpkg grub-dpkg keyboard landscape lxd mcollective ntp phone_home power_state puppet random_seed
			resolv_conf rh_subscription rpi salt_minion snap snappy spacewalk ssh ssh_keys ssh_publish_hostkeys swap
			ubuntu_advantage ubuntu_pro updates vendor_data wireguard yum_repos zypper system_info datasource reporting`,
		value.AnyKind: `allow_public_ssh_keys apt_pipelining apt_reboot_if_required apt_update apt_upgrade authkey_hash
			byobu_by_default cloud_config_modules cloud_final_modules cloud_init_modules create_hostname_file
			disable_ec2_metadata disable_root disable_root_opts final_message fqdn groups hostname launch-index locale
			locale_configfile manage_etc_hosts manage_resolv_conf merge_how merge_type migrate no_ssh_fingerprints output
			package_reboot_if_required package_update package_upgrade packages password prefer_fqdn_over_hostname
			preserve_hostname resize_rootfs rsyslog ssh_authorized_keys ssh_deletekeys ssh_import_id ssh_pwauth
			ssh_quiet_keygen timezone user users version yum_repo_dir datasource_list def_log_file log_cfgs syslog_fix_perms
			manual_cache_clean unverified_modules apt_sources apt_mirror apt_mirror_search apt_mirror_search_dns apt_proxy
			apt_http_proxy apt_https_proxy apt_ftp_proxy apt_preserve_sources_list apt_custom_sources_list add_apt_repo_match
			apt_get_command apt_get_upgrade_subcommand apt_get_wrapper debconf_selections rsyslog_dir rsyslog_filename
			set_hostname set_timezone`,
	} {
		for key := range strings.FieldsSeq(keys) {
			kinds[key] = kind
		}
	}
	return kinds
})

const userKeys = `name gecos groups homedir shell sudo doas uid system primary_group passwd hashed_passwd plain_text_passwd
	lock_passwd expiredate inactive no_create_home no_log_init no_user_group create_groups selinux_user snapuser
	ssh_authorized_keys ssh_import_id ssh_redirect_user`

// checkCloudConfig returns the top level, or nil if that is not a map. Only a
// coreos key tells that coreos-cloudinit is the reader.
func (t text) checkCloudConfig() *yamldoc.Node {
	root := t.readYAML()
	if root == nil {
		return nil
	}
	t.checkBlocks(root)
	if !t.is(root, value.MapKind, "a cloud-config") {
		return nil
	}
	if root.Get("coreos") != nil {
		t.checkCoreOS(root)
	} else {
		t.checkCloudInit(root)
	}
	return root
}

func (t text) checkCloudInit(root *yamldoc.Node) {
	for _, field := range root.Fields {
		switch kind, known := cloudInitKeys()[field.Key]; {
		case field.Key == "write_files":
			t.checkFiles(field.Value, false)
		case field.Key == "runcmd" || field.Key == "bootcmd":
			t.checkCommands(field.Key, field.Value)
		case !known:
			t.checkUnknownKey(field)
		case kind != value.AnyKind:
			t.is(field.Value, kind, field.Key)
		}
	}
	if users := root.Get("users"); users != nil {
		for _, user := range users.Items {
			if user.Get("name") != nil {
				t.onlyKeys(user, "a user", userKeys)
			}
		}
	}
}

func (t text) checkUnknownKey(field yamldoc.Field) {
	at := extentOf(field.KeyAt)
	// A key may be there only to hold an anchor.
	holdsAnchor := strings.HasPrefix(strings.TrimLeft(t.s[at.end:], ": \n"), "&")
	if hasHole(field.Key) || holdsAnchor || len(t.doc.found) >= maxFindings {
		return
	}
	keys := slices.Sorted(maps.Keys(cloudInitKeys()))
	t.warn(diag.CloudConfigKey, at, "cloud-init has no top-level key %s, so it is ignored", t.quote(at, field.Key)).
		WithHint("%s", t.suggest(at, field.Key, keys, "indent it under the key that it belongs to; unless the image adds a module that reads it, it does nothing here"))
}

// checkCommands checks the one script that cloud-init makes of a list.
func (t text) checkCommands(key string, list *yamldoc.Node) {
	if !t.is(list, value.ListKind, key) {
		return
	}
	var joined strings.Builder
	var commands []text
	var starts []int
	for _, item := range list.Items {
		command := t.scalar(item)
		switch item.Kind() {
		case value.StringKind:
		case value.ListKind, value.NullKind:
			command.s = ":"
		default:
			t.fail(diag.CloudConfigValue, extentOf(item.At), "YAML reads this command as %s, so cloud-init will run none of %s", item.Kind(), key).
				WithHint("put the whole command in quotes, or in a | block")
			return
		}
		commands, starts = append(commands, command), append(starts, joined.Len())
		joined.WriteString(command.s + "\n")
	}
	script := t
	script.s, script.doubtful = joined.String(), true
	script.outer = func(offset int) int {
		i := sort.SearchInts(starts, offset+1) - 1
		return commands[i].outer(offset - starts[i])
	}
	script.checkShell(syntax.LangBash, syntax.LangPOSIX)
}
