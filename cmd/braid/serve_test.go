package main

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/braid/braid/server"
)

// asCommand makes the test binary the braid command, so that a test can start real processes.
const asCommand = "BRAID_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestWrongCallsOfServeAndConnect(t *testing.T) {
	for args, want := range map[string]string{
		"serve --listen nowhere":                       "HOST:PORT",
		"serve --max-message-size much":                "--max-message-size",
		"serve --log-format xml":                       "--log-format",
		"sql --connect 127.0.0.1":                      "grpc://HOST:PORT",
		"sql --connect grpc://127.0.0.1:1 --threads 2": "--threads",
		"sql --user ann":                               "--connect",
	} {
		if code, _, stderr := call(args, ""); code != 2 || !strings.Contains(stderr, want) {
			t.Errorf("braid %s: exit %d\n%s", args, code, stderr)
		}
	}
}

func TestConnectPrintsWhatALocalRunDoes(t *testing.T) {
	s, err := server.Start(server.Config{Listen: "127.0.0.1:0", Users: []server.User{{Name: "ann", Password: "secret"}}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Shutdown(context.Background()) }()
	connect := " --user ann --connect grpc://" + s.Addr()
	t.Setenv("BRAID_PASSWORD", "wrong")
	if code, _, stderr := call("sql"+connect, "SELECT 1"); code != 1 || !strings.Contains(stderr, "password") {
		t.Errorf("exit %d\n%s", code, stderr)
	}
	t.Setenv("BRAID_PASSWORD", "secret")
	const script = `CREATE TEMP TABLE t (i INT, s VARCHAR); INSERT INTO t VALUES (1, ''), (2, NULL);
SELECT *, 1.50 d, [i] l, i::HUGEINT h, INTERVAL 3 DAY p, DATE '2020-02-03' y FROM t ORDER BY i; FROM t WHERE false;
SELECT nothing FROM t; SELECT 1`
	for _, format := range []string{"csv", "json", "table"} {
		_, want, _ := call("sql --format "+format, script)
		if code, got, stderr := call("sql --format "+format+connect, script); code != 1 || got != want || !strings.Contains(stderr, "LINE 3") {
			t.Errorf("exit %d\n%s\n%s\nwant\n%s", code, stderr, got, want)
		}
	}
}
