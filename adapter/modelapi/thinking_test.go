package modelapi

import "testing"

func TestWithoutThinking(t *testing.T) {
	for reply, want := range map[string]string{
		"<think>Say please.</think>\nGive me the salt.":             "Give me the salt.",
		"\n<THINK>\nOne.\n\nTwo.\n</THINK>Yes.":                     "\nYes.",
		"<thinking>One.</thinking>\nYes.\n<think>Two.</think>\nNo.": "Yes.\nNo.",
		"The tag was in the prompt.\n</think>\n\nYes.":              "Yes.",
		"The tag was in the prompt.</think>Yes.":                    "Yes.",
		"Yes.\n<think>It was never closed.":                         "Yes.\n",
		"Wrap it in `<think>` and `</think>`.\nThat is all.":        "Wrap it in `<think>` and `</think>`.\nThat is all.",
		"Sure. <think>Please.</think> Yes.":                         "Sure. Yes.",
		"<think>One.</think><think>Two.</think>Yes.":                "Yes.",
		"<reasoning>Asked for.</reasoning> Yes.":                    "<reasoning>Asked for.</reasoning> Yes.",
		"[THINK]Please.[/THINK]Yes.":                                "Yes.",
		"End it with `</think>`.":                                   "End it with `</think>`.",
	} {
		if got := WithoutThinking(reply); got != want {
			t.Errorf("%q became %q, want %q", reply, got, want)
		}
	}
}
