#include "foreign_options.h"

#include "base/mem.h"
#include "falcon/submit/input/shell_text.h"

static const struct {
    const char *options; /* with a space after each */
    const char *advice;
} table[] = {
    {"-P --max-procs --maxprocs ", "use -j N"},
    {"-I -i --replace ", "write {} in COMMAND, and leave this option out"},
    {"--extensionreplace --basenamereplace --dirnamereplace --basenameextensionreplace "
     "--seqreplace --slotreplace ",
     "replacement strings cannot be renamed; write {.}, {/}, {//}, {/.}, {#} or {%}"},
    {"--arg-sep --arg-file-sep ", "--no-replace makes ::: plain text, and -a gives the values"},
    {"-L -l --max-lines --maxlines ", "use -n N, or with --pipe -N N"},
    {"-m --xargs ", "use -X"},
    {"-s --max-chars --maxchars -x --exit ",
     "use -n N; a command is always kept within the system's limit"},
    {"-d --delimiter ", "values end with a newline, or with -0 a NUL; tr(1) can make either"},
    {"-E -e --eof ", "cut the input short first, as with sed '/^STOP$/,$d'"},
    {"-r --no-run-if-empty ",
     "empty input never runs a task; to skip empty lines, pass them through grep ."},
    {"-q --quote ", "leave it out, as without --shell each word stays one argument"},
    {"-t -v --verbose --dryrun --dr ",
     "--dry-run prints the commands, and --joblog and --json record them"},
    {"-u --ungroup --lb --linebuffer --line-buffered --linebuffered --latest-line ",
     "use --line-buffer"},
    {"--group --will-cite --no-notice --gnu --plain --silent ",
     "leave it out, as that is what falcon-submit always does"},
    {"--keeporder ", "use -k"},
    {"--bar --eta --progress ", "leave it out, as a terminal shows a progress bar anyway"},
    {"--tagstring --tag-string --ctag ", "use --tag, or --json"},
    {"--files --output-as-files --result --res -o --output --error ",
     "--results DIR keeps each task's output in files"},
    {"--tmpdir --tempdir ", "set TMPDIR"},
    {"--wd --workdir --work-dir --chdir -D ",
     "tasks run in the current directory; use cd, or \"cwd\" in --tasks"},
    {"--halt-on-error ", "use --halt"},
    {"--retry-failed ", "repeat the command with --resume-failed"},
    {"--jl ", "use --joblog"},
    {"--xapply ", "use --link"},
    {"--col-sep ", "use --colsep"},
    {"--skip-first-line ", "use --header :"},
    {"--trim ", "trim the values first, as with sed"},
    {"--shuf ", "pass the values through shuf(1)"},
    {"--nice ", "put nice(1) before COMMAND"},
    {"--delay --load --noswap ", "limit the tasks with -j, --cpus or --memory"},
    {"--memfree --memsuspend --mem --mem-per-cpu ", "use --memory SIZE"},
    {"--plus --rpl --parens ",
     "compute the text in a script, as in --shell 'v={}; echo \"${v%.tar.gz}\"'"},
    {"--process-slot-var ", "use {%} or $FALCON_SLOT"},
    {"--pipepart --pipe-part --spreadstdin ", "use --pipe, with the file as stdin"},
    {"--block-size --blocksize ", "use --block"},
    {"--round-robin --roundrobin --round ",
     "--pipe starts COMMAND for each block; --worker keeps it running"},
    {"--recstart --recend --regexp --rrs ", "a record of --pipe is a line, or with -0 ends in NUL"},
    {"--cat --fifo ", "a task of --pipe can open its block as /dev/stdin"},
    {"-S --sshlogin --slf --sshloginfile --ssh --onall --nonall ",
     "tasks run wherever falcon-exec does, as falcon-deployment(7) describes"},
    {"--transfer --transferfile --tf --return --trc --cleanup --basefile --bf ",
     "no files are copied, so the hosts must share a file system"},
    {"-p --interactive --tty --open-tty --tmux ", "a task has no terminal"},
    {"--bg --semaphore ", "use --detach, and later --wait JOB"},
    {"--sqlmaster --sqlworker --sqlandworker ", "--json prints a record for each task"},
    {"-c --cpus-per-task ", "use --cpus N"},
    {"--gres --gpus-per-task ", "use --gpus N, or --resource NAME=N"},
    {"--time ", "use --timeout T, with a unit as in 30m"},
    {"--dependency ", "use --after JOB"},
    {"--constraint --partition ", "use --require NAME"},
    {"--export ", "use --env NAME=VALUE"},
    {"--wrap ", "use --shell"},
};

const char *foreign_options_advise(const char *option)
{
    for (size_t i = 0; i < ARRAY_LENGTH(table); i++)
        if (shell_text_is_listed(span_of(option), table[i].options))
            return table[i].advice;
    return NULL;
}
