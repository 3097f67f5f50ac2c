//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

const stackName = "stackc-bench"

// deployer is a tool that is set up for a cluster of one size.
type deployer struct {
	name                  string
	create, noOp, destroy func() sample
}

func (b *bench) stackcDeployer(minions int, env []string) deployer {
	stackc := program{path: b.stackc, env: env, dir: b.folder(map[string]string{"cluster.yaml": b.readShared("bench/cluster.yaml")})}
	task := func(args ...string) func() sample {
		return stackc.task(append(args, "cluster.yaml", "--stack", stackName)...)
	}
	size := fmt.Sprint("--parameter=minions=", minions)
	return deployer{"stackc", task("deploy", size), task("plan", size, "--exit-code"), task("destroy", "--yes")}
}

// cloudEnv names the cloud to build in. An ambient OS_CLOUD is never used.
func (b *bench) cloudEnv() []string {
	if b.cloud == "" {
		check(errors.New("set STACKC_TEST_CLOUD to a cloud in clouds.yaml that the benchmark may build in"))
	}
	return []string{"OS_CLOUD=" + b.cloud, "OS_CLIENT_CONFIG_FILE=" + os.Getenv("OS_CLIENT_CONFIG_FILE")}
}

func (b *bench) sizesOr(usual ...int) []int {
	if b.sizes != nil {
		return b.sizes
	}
	return usual
}

func (b *bench) realCloud() {
	table(fmt.Sprintf("The cluster on %s, as the median of %d; each cell has the time, that over stackc's, and the calls to Nova and Neutron; %s",
		b.cloud, b.rounds, b.tofuVersions()), "Minions", "Tool", "Create", "No-op", "Destroy")
	b.cycle(b.heat().deployer(3)) // Heat and the rest of the cloud are slow on their first builds
	for _, minions := range b.sizesOr(3, 30) {
		tools := []deployer{
			b.stackcDeployer(minions, b.cloudEnv()), b.floor(minions), b.heat().deployer(minions), b.tofuDeployer(minions, 100, b.cloudEnv()),
		}
		samples := make([][3][]sample, len(tools))
		for round := range b.rounds {
			for turn := range tools {
				i := (round + turn) % len(tools)
				for step, s := range b.cycle(tools[i]) {
					samples[i][step] = append(samples[i][step], s)
				}
			}
		}
		for i, tool := range tools {
			cells := []string{fmt.Sprint(minions), tool.name}
			for step := range samples[i] {
				s := median(samples[i][step])
				cells = append(cells, fmt.Sprintf("%s, %s, %d", s.time(), s.over(median(samples[0][step])), s.calls))
			}
			row(cells...)
		}
	}
}

// cycle creates the cluster, finds nothing to do and destroys it.
func (b *bench) cycle(tool deployer) (samples [3]sample) {
	defer func() {
		samples[2] = b.counted(tool.destroy)
		fmt.Fprintf(os.Stderr, "%s: %s, %s, %s\n", tool.name, samples[0].time(), samples[1].time(), samples[2].time())
	}()
	samples[0] = b.counted(tool.create)
	samples[1] = b.counted(tool.noOp)
	return samples
}

// settleTime lets a cloud end what it does after its last answer, and write its logs.
const settleTime = 2 * time.Second

// counted adds the calls that Nova and Neutron logged, less those of other services.
func (b *bench) counted(task func() sample) sample {
	start := float64(time.Now().UnixMicro()) / 1e6
	s := task()
	time.Sleep(settleTime)
	for _, service := range []string{"nova", "neutron"} {
		for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(b.logs, service+"-access.log"))))) {
			fields := strings.Split(line, "\t")
			if at, _ := strconv.ParseFloat(fields[0], 64); at >= start && len(fields) > 5 && fields[5] != "service" {
				s.calls++
			}
		}
	}
	return s
}

var simBuilds = sim.Spread{Least: 20 * time.Second, Most: 40 * time.Second, Seed: 1}

func (b *bench) simulatedCloud() {
	table("The cluster in the simulator, with builds of 20 to 40 s and 50 ms a request; "+b.tofuVersions(),
		"Servers", "Tool", "Create", "Over the critical path", "Over stackc")
	for _, servers := range b.sizesOr(100, 1000) {
		minions := servers - 3
		tools := []func(env []string) deployer{func(env []string) deployer { return b.stackcDeployer(minions, env) }}
		if servers <= 100 {
			for _, parallelism := range []int{tofuParallelism, 100} {
				tools = append(tools, func(env []string) deployer { return b.tofuDeployer(minions, parallelism, env) })
			}
		}
		var samples []sample
		for _, setUp := range tools {
			name, s := b.createInSimulator(setUp)
			samples = append(samples, s)
			row(fmt.Sprint(servers), name, s.time(), s.over(criticalPath(minions)), s.over(samples[0]))
		}
	}
}

// criticalPath is the build of the discovery server and then the longest of the others, with no time for any request.
func criticalPath(minions int) sample {
	builds := []time.Duration{simBuilds.Of("overlord"), simBuilds.Of("master")}
	for i := range minions {
		builds = append(builds, simBuilds.Of(fmt.Sprint("minion-", i)))
	}
	return sample{wall: simBuilds.Of("discovery") + slices.Max(builds)}
}

func (b *bench) createInSimulator(setUp func(env []string) deployer) (name string, s sample) {
	clouds := filepath.Join(b.folder(nil), "clouds.yaml")
	server := program{path: b.stackc}.command("sim", "serve", "--clouds-file", clouds, "--latency", "50ms", "--provide", "nova.keypair=lab",
		"--build-time", simBuilds.Least.String(), "--longest-build", simBuilds.Most.String(), "--seed", fmt.Sprint(simBuilds.Seed))
	news := must(server.StderrPipe())
	check(server.Start())
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	must(bufio.NewReader(news).ReadString('\n')) // its address, once it listens
	tool := setUp([]string{"OS_CLOUD=sim", "OS_CLIENT_CONFIG_FILE=" + clouds})
	return tool.name, tool.create()
}
