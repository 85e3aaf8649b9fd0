package iceberg_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	ice "github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/braid/braid"
	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/sqlerr"
)

// nessie follows the documents of Nessie's API and of its Iceberg endpoint, for the one namespace main.
type nessie struct {
	*httptest.Server
	folder string

	mu       sync.Mutex
	branches map[string]map[string]table.Metadata
	commits  int
	token    string
	// fault, if set, gives the status for the next commit, and whether that takes effect.
	fault func() (status int, applied bool)
}

type object = map[string]any

func startNessie(t *testing.T) *nessie {
	n := &nessie{folder: t.TempDir(), branches: map[string]map[string]table.Metadata{"main": {}}}
	mux := http.NewServeMux()
	handle := func(pattern string, answer func(r *http.Request) (int, any)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			n.mu.Lock()
			defer n.mu.Unlock()
			status, body := http.StatusUnauthorized, any(nil)
			if n.token == "" || r.Header.Get("Authorization") == "Bearer "+n.token || strings.HasSuffix(r.URL.Path, "/tokens") {
				status, body = answer(r)
			}
			if status >= http.StatusBadRequest {
				body = object{"error": object{"message": fmt.Sprint(body), "type": "Exception", "code": status}}
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	const namespace = " /iceberg/v1/{branch}/namespaces/main"
	handle("GET /iceberg/{branch}/v1/config", n.config)
	handle("GET /iceberg/v1/config", n.config)
	handle("POST /iceberg/v1/oauth/tokens", func(r *http.Request) (int, any) {
		if r.FormValue("client_id") != "me" || r.FormValue("client_secret") != "secret" {
			return http.StatusUnauthorized, "invalid_client"
		}
		return http.StatusOK, object{"access_token": n.token, "token_type": "bearer"}
	})
	handle("GET /iceberg/v1/{branch}/namespaces", func(*http.Request) (int, any) { return http.StatusOK, object{"namespaces": [][]string{{"main"}}} })
	handle("POST /iceberg/v1/{branch}/namespaces", func(*http.Request) (int, any) { return http.StatusConflict, "it exists" })
	handle("GET"+namespace, func(*http.Request) (int, any) { return http.StatusOK, object{"namespace": []string{"main"}} })
	handle("GET"+namespace+"/tables", func(r *http.Request) (int, any) {
		names := []object{}
		for name := range n.branches[r.PathValue("branch")] {
			names = append(names, object{"namespace": []string{"main"}, "name": name})
		}
		return http.StatusOK, object{"identifiers": names}
	})
	handle("POST"+namespace+"/tables", n.stage)
	handle("GET"+namespace+"/tables/{table}", n.load)
	handle("POST"+namespace+"/tables/{table}", n.commit)
	handle("GET /api/v2/trees/{name}", func(r *http.Request) (int, any) {
		if name := r.PathValue("name"); n.branches[name] != nil {
			return http.StatusOK, object{"reference": object{"type": "BRANCH", "name": name, "hash": n.hash()}}
		}
		return http.StatusNotFound, "no such reference"
	})
	handle("POST /api/v2/trees", func(r *http.Request) (int, any) {
		var from struct{ Name, Hash string }
		name := r.URL.Query().Get("name")
		if json.NewDecoder(r.Body).Decode(&from) != nil || from.Hash != n.hash() || r.URL.Query().Get("type") != "BRANCH" {
			return http.StatusBadRequest, "a bad source"
		} else if n.branches[name] != nil {
			return http.StatusConflict, "the reference exists"
		}
		n.branches[name] = maps.Clone(n.branches[from.Name])
		return http.StatusOK, object{}
	})
	handle("DELETE /api/v2/trees/{name}", func(r *http.Request) (int, any) {
		name, hash, _ := strings.Cut(r.PathValue("name"), "@")
		if hash != n.hash() {
			return http.StatusConflict, "the reference moved"
		}
		delete(n.branches, name)
		return http.StatusOK, object{}
	})
	n.Server = httptest.NewServer(mux)
	t.Cleanup(n.Close)
	return n
}

func (n *nessie) hash() string { return fmt.Sprintf("%08x", n.commits) }

func (n *nessie) config(r *http.Request) (int, any) {
	return http.StatusOK, object{
		"defaults": object{"prefix": cmp.Or(r.PathValue("branch"), "main")},
		"overrides": object{"uri": n.URL + "/iceberg/", "nessie.is-nessie-catalog": "true", "nessie.default-branch.name": "main",
			"nessie.core-base-uri": n.URL + "/api/", "nessie.iceberg-base-uri": n.URL + "/iceberg/"},
	}
}

func (n *nessie) stage(r *http.Request) (int, any) {
	var wanted struct {
		Name   string
		Schema *ice.Schema
		Staged bool `json:"stage-create"`
	}
	if err := json.NewDecoder(r.Body).Decode(&wanted); err != nil || !wanted.Staged {
		return http.StatusBadRequest, err
	}
	meta, err := table.NewMetadata(wanted.Schema, nil, table.UnsortedSortOrder, n.folder+"/dictated_"+wanted.Name, nil)
	if err != nil {
		return http.StatusBadRequest, err
	}
	return http.StatusOK, object{"metadata": meta}
}

func (n *nessie) load(r *http.Request) (int, any) {
	meta := n.branches[r.PathValue("branch")][r.PathValue("table")]
	if meta == nil {
		return http.StatusNotFound, "no such table"
	}
	return http.StatusOK, object{"metadata": meta, "metadata-location": meta.Location() + "/metadata/" + n.hash() + ".metadata.json"}
}

func (n *nessie) commit(r *http.Request) (int, any) {
	var change struct {
		Requirements table.Requirements
		Updates      table.Updates
	}
	err := json.NewDecoder(r.Body).Decode(&change)
	tables, name := n.branches[r.PathValue("branch")], r.PathValue("table")
	meta := tables[name]
	for _, requirement := range change.Requirements {
		if err := requirement.Validate(meta); err != nil {
			return http.StatusConflict, err
		}
	}
	if err == nil && meta == nil {
		meta, err = table.NewMetadata(ice.NewSchema(0), nil, table.UnsortedSortOrder, "", nil)
	}
	if err == nil {
		meta, err = table.UpdateTableMetadata(meta, change.Updates, "")
	}
	if err != nil {
		return http.StatusBadRequest, err
	}
	status, applied := http.StatusOK, true
	if n.commits++; n.fault != nil {
		status, applied = n.fault()
		n.fault = nil
	}
	if applied {
		tables[name] = meta
	}
	if status != http.StatusOK {
		return status, "a fault"
	}
	return n.load(r)
}

func (n *nessie) failNext(status int, applied bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.fault = func() (int, bool) { return status, applied }
}

func TestNessieBranches(t *testing.T) {
	n := startNessie(t)
	db := open(t, braid.Options{Catalog: n.URL + "/iceberg"})
	db.run("CREATE TABLE t" + asIceberg + "AS SELECT 1 a; CREATE BRANCH dev; INSERT INTO t AT BRANCH dev VALUES (2)")
	db.run("CREATE TABLE u AT BRANCH dev" + asIceberg + "AS SELECT 3 a")
	db.expect("FROM t", "1")
	db.expect("FROM t AT BRANCH dev ORDER BY a", "1 2")
	db.expect("FROM u AT BRANCH dev", "3")
	db.refuses("FROM u", "u")
	db.refuses("CREATE BRANCH dev", "dev")
	db.refuses("VACUUM TABLE t", "Nessie")
	db.run("DROP BRANCH dev")
	db.refuses("FROM t AT BRANCH dev", "dev")
	if files := filesBelow(t, n.folder+"/dictated_t", ".parquet"); len(files) != 2 {
		t.Errorf("the location that the server chose has %v", files)
	}
}

func TestCommitOutcomes(t *testing.T) {
	n := startNessie(t)
	db := open(t, braid.Options{Catalog: n.URL + "/iceberg"})
	db.run("CREATE TABLE t" + asIceberg + "AS SELECT 1 a")
	n.failNext(http.StatusConflict, false)
	db.run("INSERT INTO t VALUES (2)")
	n.failNext(http.StatusBadGateway, true)
	db.run("INSERT INTO t VALUES (3)")
	n.failNext(http.StatusForbidden, false)
	db.refuses("INSERT INTO t VALUES (4)", "a fault")
	if files := filesBelow(t, n.folder, ".parquet"); len(files) != 3 {
		t.Errorf("after a refused commit there are %v", files)
	}
	n.failNext(http.StatusGatewayTimeout, false)
	db.refuses("INSERT INTO t VALUES (5)", "unknown")
	if files := filesBelow(t, n.folder, ".parquet"); len(files) != 4 {
		t.Errorf("after a commit that may have happened there are %v", files)
	}
	db.expect("FROM t ORDER BY a", "1 2 3")
}

func TestCredentials(t *testing.T) {
	n := startNessie(t)
	n.mu.Lock()
	n.token = "granted"
	n.mu.Unlock()
	for config, accepted := range map[warehouse.Config]bool{
		{}: false, {Token: "guessed"}: false, {Credential: "me:wrong"}: false, {Token: "granted"}: true, {Credential: "me:secret"}: true,
	} {
		config.Catalog = n.URL + "/iceberg"
		catalog, err := warehouse.Iceberg.Open(t.Context(), config)
		if err == nil {
			_, err = catalog.Namespaces(t.Context())
			must(t, catalog.Close())
		}
		if denial, _ := errors.AsType[*sqlerr.Error](err); accepted && err != nil || !accepted && (denial == nil || denial.Code != sqlerr.PermissionDenied) {
			t.Errorf("%+v gave %v", config, err)
		}
	}
}
