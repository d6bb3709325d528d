#include "app/cli/commands.hpp"

int main(int count, char** words) { return thetahat::cli::dispatch({words + 1, words + count}); }
