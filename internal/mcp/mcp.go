// Package mcp offers the tool table over the Model Context Protocol.
package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"jumpseat/internal/api"
	"jumpseat/internal/tool"
)

// NewServer returns a server that lists the tools by itself, and passes calls on.
func NewServer(caller api.Caller) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "jumpseat", Version: api.Version}, &sdk.ServerOptions{Instructions: tool.Instructions})
	for _, t := range tool.Table {
		// Added this way, the SDK leaves the arguments unchecked: the gate is more forgiving than a schema.
		server.AddTool(&sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema()},
			func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				reply := caller.Call(ctx, t.Name, request.Params.Arguments)
				result := &sdk.CallToolResult{IsError: reply.IsError, Content: []sdk.Content{&sdk.TextContent{Text: reply.Text}}}
				if reply.Image != nil {
					result.Content = append(result.Content, &sdk.ImageContent{MIMEType: reply.Image.MediaType, Data: reply.Image.Data})
				}
				return result, nil
			})
	}
	return server
}

// ServeStdio serves one client until its input closes or ctx ends.
func ServeStdio(ctx context.Context, caller api.Caller) error {
	return NewServer(caller).Run(ctx, &sdk.StdioTransport{})
}
