# Completion of thetahat for bash. The commands and options come from the program's own --help.

_thetahat_words() {
  local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
  if ((COMP_CWORD == 1)); then
    "$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'
  elif [[ $word == -* ]]; then
    "$program" "$command" --help | sed -n 's/^  \(-h \[ \)\?\(--[a-z-]\+\).*/\2/p'
  elif [[ $command == new ]]; then
    ((COMP_CWORD > 2)) || echo fit study power
  elif [[ $command == plugin ]]; then
    case $COMP_CWORD:${COMP_WORDS[COMP_CWORD - 1]} in
      2:*) "$program" plugin --help | sed -n 's/.*thetahat plugin \([a-z]\+\) .*/\1/p' ;;
      3:show) "$program" plugin list | sed -n 's/^  \([A-Za-z0-9_]\+\) .*/\1/p' ;;
      3:new) echo distribution estimator optimizer ;;
      *:--language) echo c cpp ;;
    esac
  fi
}

_thetahat() {
  mapfile -t COMPREPLY < <(compgen -W "$(_thetahat_words 2>/dev/null)" -- "${COMP_WORDS[COMP_CWORD]}")
}

# Where it offers nothing, bash offers file names.
complete -o default -F _thetahat thetahat
