package tool

import (
	"context"

	"jumpseat/internal/api"
)

var status = define(Tool{
	Name:        "status",
	Description: "Health, what to fix, and the current tab.",
}, runStatus)

func runStatus(_ context.Context, c *call, _ struct{}) error {
	c.say("Jumpseat %s is running. Session: %s.", api.Version, c.session.Name())
	browsers, err := c.gate.Browsers.Status()
	if err != nil {
		c.say("Problem: %v", err)
	}
	for _, browser := range browsers {
		c.say("Browser %s", browser.Summary())
	}
	for _, tab := range c.session.List() {
		if tab.Current {
			c.tab, c.evidence = tab.ID, []string{describeTab(tab)}
			c.say("The current tab is %s.", tab.ID)
			return nil
		}
	}
	c.say("No tab is current. Open one with browser_open.")
	return nil
}
