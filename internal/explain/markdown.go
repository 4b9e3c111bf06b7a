package explain

import (
	"fmt"
	"strings"
)

// marker starts every comment, so that a workflow can find its last one and update it.
const marker = "<!-- gpukube-explain -->"

// commentBudget leaves room for the closing lines within GitHub's limit of 65,536 characters for a comment.
const commentBudget = 60_000

// escaper keeps text from the preview from becoming markup. GitHub finds mentions, issue numbers and links
// after it has resolved escapes, so those are broken with a zero-width space.
var escaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	"&", "&amp;", "<", "&lt;", ">", "&gt;",
	"@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.",
)

// Markdown words the report as a pull-request comment. What does not fit is the least harmful, and is counted.
func (r *Report) Markdown() string {
	var b strings.Builder
	b.WriteString(marker + "\n### gpukube: " + r.Headline() + "\n")
	if counts := r.Counts.String(); counts != "" {
		b.WriteString("\n" + counts + "\n")
	}
	omitted := 0
	for _, section := range r.Sections() {
		opening, closing := "\n**"+section.Title+"**\n\n", ""
		if section.Impact == None && r.Impact != None {
			opening, closing = "\n<details><summary>"+section.Title+"</summary>\n\n", "\n</details>\n"
		}
		b.WriteString(opening)
		for _, line := range section.Lines {
			text := "- " + escaper.Replace(line.Effect) + "\n"
			if line.Kind != "" {
				text = fmt.Sprintf("- %s **%s** %s\n", line.Kind, escaper.Replace(line.Name), escaper.Replace(line.Effect))
			}
			if omitted > 0 || b.Len()+len(text) > commentBudget {
				omitted++
				continue
			}
			b.WriteString(text)
		}
		b.WriteString(closing)
	}
	if omitted > 0 {
		fmt.Fprintf(&b, "\nThis comment leaves out %s; run `gpukube explain` for all.\n", count(omitted, "more change"))
	}
	return b.String()
}

// FailureMarkdown is the comment for a preview that could not be explained. It takes the place of an earlier
// comment, which would otherwise go on vouching for the change.
func FailureMarkdown(err error) string {
	return marker + "\n### gpukube: The effect of this change is not known.\n\nReason: " + escaper.Replace(strings.ReplaceAll(err.Error(), "`", "")) + ".\n"
}
