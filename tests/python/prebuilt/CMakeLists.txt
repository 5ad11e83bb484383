# Lets the tests make a wheel of what has been built, without compiling it all again.
cmake_minimum_required(VERSION 3.22)
project(prebuilt LANGUAGES NONE)
install(SCRIPT ${BUILT}/cmake_install.cmake COMPONENT python)
