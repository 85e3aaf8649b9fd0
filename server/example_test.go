package server_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/braid/braid/server"
)

func Example() {
	config := server.Config{Listen: "127.0.0.1:0"}
	config.Engine.Threads = 2
	s, err := server.Start(config)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	defer func() { _ = s.Shutdown(ctx) }()

	client, err := flightsql.NewClient(s.Addr(), nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = client.Close() }()
	fmt.Println(client.ExecuteUpdate(ctx, "CREATE TABLE t AS FROM range(3)"))
	// Output: 3 <nil>
}
