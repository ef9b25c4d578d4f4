package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"jumpseat/internal/testbed"
)

type args = map[string]any

// agent is an MCP client with a daemon of its own.
type agent struct {
	bed *testbed.Bed
	mcp *sdk.ClientSession
}

func startAgent(ctx context.Context, dir string) (*agent, error) {
	bed, err := testbed.New(filepath.Join(testbed.Root(), "bin", "jumpseat"), dir)
	if err != nil {
		return nil, err
	}
	// With one name, the CLI acts on the tab that MCP opened.
	bed.Env = []string{"JUMPSEAT_SESSION=bench", "JUMPSEAT_PORT=0"}
	session, err := bed.Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w; make bench builds the binary first", err)
	}
	return &agent{bed, session}, nil
}

func (a *agent) close() error { return errors.Join(a.mcp.Close(), a.bed.Stop()) }

func (a *agent) call(ctx context.Context, tool string, arguments args) (string, error) {
	result, err := a.mcp.CallTool(ctx, &sdk.CallToolParams{Name: "browser_" + tool, Arguments: arguments})
	if err != nil {
		return "", err
	}
	if result.IsError {
		return "", errors.New(testbed.Text(result))
	}
	return testbed.Text(result), nil
}

// expect makes a call whose reply must hold an outcome.
func (a *agent) expect(ctx context.Context, tool string, arguments args, outcome string) error {
	text, err := a.call(ctx, tool, arguments)
	if err != nil {
		return err
	}
	return expect(text, outcome)
}

// toolText is what a model is given before its first call: the tool list and the instructions.
func (a *agent) toolText(ctx context.Context) (string, error) {
	list, err := a.mcp.ListTools(ctx, nil)
	if err != nil {
		return "", err
	}
	tools, err := json.Marshal(list.Tools)
	return string(tools) + a.mcp.InitializeResult().Instructions, err
}
