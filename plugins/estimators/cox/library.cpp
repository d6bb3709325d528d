#include <thetahat/library.hpp>

THETAHAT_PLUGIN
