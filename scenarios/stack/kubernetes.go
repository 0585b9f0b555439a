package stack

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var kubernetesPackages = []string{"kubernetes-server=1.34.3", "etcd=3.4.16"}

// The users of the cluster. Each one's token is its name.
const (
	KubernetesAdmin = "admin"
	KubernetesLoupe = "loupe" // it has no rights until it is given some
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %q}}]
`

// Kubernetes is a control plane on loopback: etcd, the API server and the controllers that turn a
// Deployment into pods. It has no scheduler and no nodes.
type Kubernetes struct {
	Certificates // the API server trusts a kubelet that has the server's
	API          *Service
	Web          *http.Client // trusts the API server

	dir, bin string
	services []*Service
}

// StartKubernetes keeps its files in dir. It outlives ctx; [Kubernetes.Close] ends it.
func StartKubernetes(ctx context.Context, dir string) (_ *Kubernetes, err error) {
	k := &Kubernetes{dir: dir}
	defer func() {
		if err != nil {
			err = errors.Join(err, k.Close())
		}
	}()
	if k.bin, err = fetchKubernetes(ctx); err != nil {
		return nil, err
	} else if err := k.writeCredentials(); err != nil {
		return nil, err
	}
	etcd, err := k.start(ctx, "etcd", accepts, func(address string) []string {
		const peer = "http://" + loopback + ":0"
		return []string{
			"--data-dir=" + filepath.Join(dir, "etcd", "data"), "--listen-client-urls=http://" + address, "--advertise-client-urls=http://" + address,
			"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
		}
	})
	if err != nil {
		return nil, err
	}
	k.API, err = k.start(ctx, "kube-apiserver", k.checkAPI, func(address string) []string {
		_, port, _ := strings.Cut(address, ":")
		return []string{
			"--etcd-servers=http://" + etcd.Address(), "--bind-address=" + loopback, "--advertise-address=" + loopback, "--secure-port=" + port,
			"--endpoint-reconciler-type=none", "--service-cluster-ip-range=192.0.2.0/24", "--authorization-mode=RBAC",
			"--token-auth-file=" + filepath.Join(dir, "tokens.csv"), "--tls-cert-file=" + k.ServerCertFile, "--tls-private-key-file=" + k.ServerKeyFile,
			"--service-account-issuer=https://" + address, "--service-account-key-file=" + k.ServerCertFile, "--service-account-signing-key-file=" + k.ServerKeyFile,
			"--kubelet-certificate-authority=" + k.CAFile, "--kubelet-preferred-address-types=InternalIP",
		}
	})
	if err != nil {
		return nil, err
	}
	config, err := k.Kubeconfig(KubernetesAdmin)
	if err != nil {
		return nil, err
	}
	_, err = k.start(ctx, "kube-controller-manager", k.checkControllers, func(string) []string {
		return []string{"--kubeconfig=" + config, "--secure-port=0", "--leader-elect=false", "--controllers=deployment,replicaset,garbagecollector,serviceaccount"}
	})
	if err != nil {
		return nil, err
	}
	return k, nil
}

func fetchKubernetes(ctx context.Context) (bin string, err error) {
	dir, err := cached(ctx, "conda", "kubernetes", []byte(strings.Join(kubernetesPackages, "\n")), func(_, output string) error {
		micromamba, err := findProgram("micromamba", "micromamba, to fetch Kubernetes")
		if err != nil {
			return err
		}
		args := append([]string{"create", "--yes", "--quiet", "--prefix", output, "--override-channels", "--channel", "conda-forge"}, kubernetesPackages...)
		_, err = run(ctx, "micromamba", exec.CommandContext(ctx, micromamba, args...))
		return err
	})
	return filepath.Join(dir, "bin"), err
}

func (k *Kubernetes) writeCredentials() (err error) {
	if k.Certificates, err = NewCertificates(k.dir); err != nil {
		return err
	}
	trusted, err := k.Authority()
	if err != nil {
		return err
	}
	k.Web = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	tokens := fmt.Appendf(nil, "%[1]s,%[1]s,1,system:masters\n%[2]s,%[2]s,2\n", KubernetesAdmin, KubernetesLoupe)
	return os.WriteFile(filepath.Join(k.dir, "tokens.csv"), tokens, 0o600)
}

func (k *Kubernetes) start(ctx context.Context, program string, check func(context.Context, string) error, args func(address string) []string) (*Service, error) {
	s, err := startService(ctx, &Service{
		name: program, dir: filepath.Join(k.dir, program), check: check,
		command: func(address string) (*exec.Cmd, error) {
			cmd := exec.CommandContext(context.WithoutCancel(ctx), filepath.Join(k.bin, program), args(address)...)
			cmd.SysProcAttr = dieWithParent()
			return cmd, nil
		},
	})
	if err == nil {
		k.services = append(k.services, s)
	}
	return s, err
}

func (k *Kubernetes) checkAPI(ctx context.Context, address string) error {
	_, err := k.call(ctx, address, http.MethodGet, "/readyz", "")
	return err
}

func (k *Kubernetes) checkControllers(ctx context.Context, _ string) error {
	_, err := k.Call(ctx, http.MethodGet, "/api/v1/namespaces/default/serviceaccounts/default", "")
	return err
}

// Kubeconfig writes a user's file, whose one context is named test, and returns its path.
func (k *Kubernetes) Kubeconfig(user string) (string, error) {
	file := filepath.Join(k.dir, user+".kubeconfig")
	return file, os.WriteFile(file, fmt.Appendf(nil, kubeconfig, "https://"+k.API.Address(), k.CAFile, user), 0o600)
}

// Call calls the API as the admin. A body is YAML or JSON, and that of a PATCH a JSON merge patch.
func (k *Kubernetes) Call(ctx context.Context, method, path, body string) ([]byte, error) {
	return k.call(ctx, k.API.Address(), method, path, body)
}

func (k *Kubernetes) call(ctx context.Context, address, method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, "https://"+address+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+KubernetesAdmin)
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	} else if body != "" {
		request.Header.Set("Content-Type", "application/yaml")
	}
	response, err := k.Web.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return answer, err
}

// Close kills all its processes.
func (k *Kubernetes) Close() (err error) {
	for _, s := range k.services {
		err = errors.Join(err, s.Close())
	}
	return err
}
