package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"
)

// listen opens a socket until the script ends. It sets a variable to the port or the path.
func listen(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: listen VARIABLE NETWORK ADDRESS")
	}
	variable, network, address := args[0], args[1], args[2]
	var socket io.Closer
	if network == "udp" {
		conn, err := net.ListenPacket(network, address)
		ts.Check(err)
		socket, address = conn, strconv.Itoa(conn.LocalAddr().(*net.UDPAddr).Port)
	} else {
		listener, err := net.Listen(network, address)
		ts.Check(err)
		socket = listener
		if tcp, isTCP := listener.Addr().(*net.TCPAddr); isTCP {
			address = strconv.Itoa(tcp.Port)
		}
	}
	ts.Defer(func() { _ = socket.Close() })
	ts.Setenv(variable, address)
}

// dial is a program for a scripted agent: dial NAME NETWORK ADDRESS says whether it could connect.
func dial() {
	name, network, address := os.Args[1], os.Args[2], os.Args[3]
	if _, err := net.Dial(network, address); err != nil {
		fmt.Println("cannot", name)
	} else {
		fmt.Println("can", name)
	}
	syscall.Exit(0) // Under the race detector os.Exit sleeps for a second.
}
