//! `completions` and `man`, both made from the definitions that parse the command line.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Exit, terminal};

const EXIT_STATUSES: [(Exit, &str); 6] = [
    (Exit::Done, "Done; for sprt, H1 was accepted."),
    (Exit::Failed, "The run failed; for check, the engine cannot play."),
    (Exit::BadInput, "Bad input; nothing was played."),
    (Exit::H0, "H0 was accepted."),
    (Exit::Undecided, "sprt reached its cap undecided."),
    (Exit::Interrupted, "Interrupted."),
];

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander completions bash > ~/.local/share/bash-completion/completions/highlander
  highlander completions zsh > ~/.zfunc/_highlander
  highlander completions fish > ~/.config/fish/completions/highlander.fish")]
pub struct CompletionsArgs {
    shell: Shell,
}

#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  highlander man | man -l -
  highlander man > ~/.local/share/man/man1/highlander.1")]
pub struct ManArgs {}

pub fn completions(args: &CompletionsArgs, mut command: Command) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "highlander", &mut script);
    terminal::print(&script);
    Exit::Done
}

/// Prints one page, with a section for each command.
pub fn man(command: Command) -> Result<Exit> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let (whole, mut page) = (Man::new(command.clone()), Vec::new());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    section_heading("DESCRIPTION", &command).to_writer(&mut page)?;
    for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
        section_heading(&format!("highlander {}", subcommand.get_name()), subcommand).to_writer(&mut page)?;
        let mut options = Vec::new();
        Man::new(subcommand.clone()).render_options_section(&mut options)?;
        page.extend(String::from_utf8_lossy(&options).replace("\n.SH ", "\n.SS ").bytes());
    }
    let mut statuses = Roff::new();
    statuses.control("SH", ["EXIT STATUS"]);
    for (status, meaning) in EXIT_STATUSES {
        statuses.control("TP", []).text([roman((status as u8).to_string())]).text([roman(meaning)]);
    }
    statuses.to_writer(&mut page)?;
    terminal::print(&page);
    Ok(Exit::Done)
}

fn section_heading(title: &str, command: &Command) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", [title]).text([roman(format!("{}.", command.get_about().unwrap_or_default()))]);
    roff.control("PP", []).control("nf", []);
    for line in command.get_before_help().unwrap_or_default().to_string().lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []);
    roff
}
