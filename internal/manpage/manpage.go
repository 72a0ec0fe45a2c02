// Package manpage writes the help of a command as a manual page.
//
// Cobra's own generator reads help as Markdown, which eats the stars of
// patterns and the columns of lists, and it leaves out the names of flags' values.
package manpage

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Name is that of a command's page, without its section.
func Name(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

// Of returns the page of a command. Its foot names the release and the date.
func Of(command *cobra.Command, release, date string) string {
	p := &page{}
	root := command.Root()
	p.request("TH", strings.ToUpper(Name(command)), "1", date, root.Name()+" "+release, root.Name()+" manual")
	p.WriteString(".nh\n.ad l\n") // a hyphen at a line's end would look like part of a flag

	p.request("SH", "NAME")
	p.text(Name(command) + " - " + command.Short)
	p.request("SH", "SYNOPSIS")
	if command.HasAvailableSubCommands() && !command.Runnable() {
		p.text(command.CommandPath() + " COMMAND [flags]")
	} else {
		p.text(command.UseLine())
	}
	if command.Long != "" {
		p.request("SH", "DESCRIPTION")
		p.prose(command.Long)
	}
	p.commands(command)
	p.flags("OPTIONS", command.NonInheritedFlags())
	p.flags("OPTIONS OF ALL COMMANDS", command.InheritedFlags())
	if command.Example != "" {
		p.request("SH", "EXAMPLES")
		p.verbatim(command.Example)
	}
	if command.HasParent() {
		p.request("SH", "SEE ALSO")
		p.request("BR", Name(command.Parent()), "(1)")
	}
	return p.String()
}

type page struct{ strings.Builder }

// escaper keeps what may be pasted into a shell as ASCII.
var escaper = strings.NewReplacer(`\`, `\e`, `-`, `\-`, `'`, `\(aq`, "`", `\(ga`, `"`, `\(dq`, `~`, `\(ti`, `^`, `\(ha`)

func escape(text string) string {
	var escaped strings.Builder
	for _, r := range escaper.Replace(text) {
		if r < 0x80 {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, `\[u%04X]`, r)
		}
	}
	return escaped.String()
}

func (p *page) request(name string, args ...string) {
	p.WriteString("." + name)
	for _, arg := range args {
		p.WriteString(` "` + escape(arg) + `"`)
	}
	p.WriteString("\n")
}

func (p *page) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.WriteString(`\&` + escape(line) + "\n") // so that no line is taken for a request
	}
}

func (p *page) verbatim(text string) {
	p.request("nf")
	p.text(text)
	p.request("fi")
}

// prose fills paragraphs, except those with indented lines, which are lists or code.
func (p *page) prose(text string) {
	for i, paragraph := range strings.Split(strings.Trim(text, "\n"), "\n\n") {
		if i > 0 {
			p.request("PP")
		}
		if strings.Contains("\n"+paragraph, "\n ") || strings.Contains("\n"+paragraph, "\n\t") {
			p.verbatim(paragraph)
		} else {
			p.text(paragraph)
		}
	}
}

func (p *page) commands(parent *cobra.Command) {
	if !parent.HasAvailableSubCommands() {
		return
	}
	p.request("SH", "COMMANDS")
	group := ""
	for _, command := range parent.Commands() {
		if !command.IsAvailableCommand() {
			continue
		}
		for _, g := range parent.Groups() {
			if g.ID == command.GroupID && g.ID != group {
				group = g.ID
				p.request("SS", strings.TrimSuffix(g.Title, ":"))
			}
		}
		p.request("TP")
		p.request("BR", Name(command), "(1)")
		p.text(command.Short)
	}
}

func (p *page) flags(heading string, flags *pflag.FlagSet) {
	first := true
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		if first {
			p.request("SH", heading)
			first = false
		}
		// pflag alone knows which defaults are worth a mention, so its line for the flag is taken apart.
		alone := pflag.NewFlagSet("", pflag.ContinueOnError)
		alone.AddFlag(flag)
		form, usage, _ := strings.Cut(strings.TrimSpace(alone.FlagUsages()), "   ")
		p.request("TP")
		p.request("B", form)
		p.text(strings.TrimSpace(usage))
	})
}
