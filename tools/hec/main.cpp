#include "tools/hec/Command/Command.h"

int main(int argc, char **argv) { return hec::runCommand(argc, argv); }
