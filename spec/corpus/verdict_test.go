package corpus

import (
	"os"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/stdlib"
)

// otherVerdicts lists each template on which validate and Heat disagree, and why.
var otherVerdicts = map[string]string{
	"SUSE-caasp-openstack-heat-templates/caasp-multi-master-stack.yaml":             "runcmd is indented into the params of str_replace, which leaves a cloud-config that the workers cannot read",
	"F5Networks-f5-openstack-hot/supported/configs/onboarding_scripts.yaml":         "the made-up value of a json parameter is a map, which repeat takes in stackc and only in later versions of HOT",
	"openstack-heat-templates/hot/barbican/order.yaml":                              pastDate,
	"openstack-heat-templates/hot/barbican/secret.yaml":                             pastDate,
	"openstack-heat-templates/hot/mistral/templates/autoscaling_using_mistral.yaml": "Heat judges an attribute before its resource exists; to stackc it is unknown",
	openshift + "cpu-nbgears/openshift.yaml":                                        madeUpType,
	openshift + "cpu/openshift.yaml":                                                madeUpType,
	openshift + "nbgears/openshift.yaml":                                            madeUpType,
}

const (
	openshift = "openstack-heat-templates/openshift-origin/F19/hot-template/openshift-scalable-"

	pastDate   = "an expiration date has passed; validate gives the same answer on any day"
	madeUpType = "the made-up value of a parameter is no type, but stackc does not look inside an autoscaling group"
)

func TestValidateAgreesWithHeat(t *testing.T) {
	t.Parallel()
	env := stdlib.Env()
	decided := samples(t, func(s sample) bool { return s.wouldCreate() || s.wouldRefuse() })
	judge(t, decided, otherVerdicts, 2, func(s sample) string {
		_, problems := compile(env, s.path(), s.environments(), compiler.Options{Mode: compiler.Validate})
		if s.wouldCreate() {
			return firstError(problems)
		}
		// Heat's refusal may be the fault of a value that was made up for it.
		if !problems.HasErrors() && blamesGeneratedValue[s.File] {
			_, problems = compile(env, s.path(), s.environments(), compiler.Options{Mode: compiler.Validate, Params: generated(s.resolved())})
		}
		if problems.HasErrors() {
			return ""
		}
		return "passes, but Heat says: " + s.Error + s.CreateError
	})
}

// blamesGeneratedValue lists the templates that are sound until they are given
// the values with which Heat refused them.
var blamesGeneratedValue = map[string]bool{
	"F5Networks-f5-openstack-hot/supported/security_groups/bigip_custom_security_group.yaml": true,
	"openstack-heat-templates/hot/resource_group/random.yaml":                                true,
}

func TestEveryFileIsRecognised(t *testing.T) {
	t.Parallel()
	expect := func(path string, want heat.Class) {
		data, err := os.ReadFile(path)
		if got := heat.Classify(string(data)); got != want || err != nil {
			t.Errorf("%s is of class %d, want %d (%v)", path, got, want, err)
		}
	}
	for _, s := range samples(t, func(sample) bool { return true }) {
		expect(s.path(), heat.Template)
		for _, path := range s.environments() {
			expect(path, heat.Environment)
		}
	}
}
