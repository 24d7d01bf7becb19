// Package shell reads the command lines that an agent ran. It says whether a line ran a required command
// ([Compare]), and what a line did to files ([Vault.Effects]). It does not judge either. It executes nothing and
// opens no note, so it cannot see what a script or an unknown program does.
//
// # How a line is read
//
// Both questions are answered by following the line as a shell would, against a model of the file tree (vault.go,
// tree.go, and disk.go for a vault that is not listed in advance). Take
//
//		cd wiki && sudo cat *.md > ../all.txt
//
//	 1. statements.go parses the line and follows its lists, pipes, branches and loops. Nearly every function from
//	    here on is a method of frame (frame.go), which is a place in the line and all that is known there.
//	 2. call.go takes one simple command. Its words are expanded (words.go, variables.go), so *.md becomes the files
//	    in the model, and its redirections are noted (redirect.go).
//	 3. The command is one of four kinds: a wrapper such as sudo, which runs another (wrappers.go); an interpreter
//	    (interpreters.go); a builtin such as cd (builtins.go); or any other program (programs.go).
//	 4. programs.go picks the function that knows the program. That parses the options (options.go), and calls read,
//	    write, remove, transfer or link (files.go), which record an [Effect] and change the model. What the program
//	    prints goes to a stream (stream.go), for the next command of a pipe.
//
// A line is read as the shell that ran it would read it (dialect.go). Where that is not known it is read as bash,
// unless bash would refuse or misread it (zsh.go).
//
// Compare then looks for the required command among the commands that were recorded (compare.go, command.go).
//
// A command that was recorded can be asked whether it starts with certain words (prefix.go), which commands its code
// may start (code.go, literals.go), and what the line's output shows of it (output.go).
//
// # What cannot be known
//
// A wrong guess is a false pass or a false accusation, so doubt is kept and handed to the caller.
//
//   - Text that cannot be worked out, such as the output of date, holds the marker called unknown. A word with that
//     marker names no file. If it comes from a variable, each file that this may have held gets a [Mention]
//     (choices.go).
//   - Only the exit status of the whole line is known. A [Match] says how much it proves about one command, and
//     [Effect.Sure] is false where the command may not have run.
//   - A file that is handed to an unknown program, or named in code, gets a [Mention] and not a [Read] (mention.go).
//   - Work is paid for from a budget, with spend. A line that uses it up, or that does not parse, is searched for
//     the names of files.
//
// # Adding a program
//
// A program that only reads its operands is a row of readers (readers.go). One that runs another command is a row of
// wrappers, and one that never reads content belongs in nameOnlyPrograms. Any other needs a case in frame.program.
// Add lines that use it to effects_test.go.
package shell
