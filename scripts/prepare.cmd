@echo off
rem Finds Python, and sets up .venv with it for one purpose: app, test or bundle.
setlocal
set "check=import sys; sys.exit(sys.version_info < (3, 11))"
set "python=python"
%python% -c "%check%" >nul 2>&1
if %errorlevel% equ 0 goto found
set "python=py -3"
%python% -c "%check%" >nul 2>&1
if %errorlevel% equ 0 goto found
echo goodgame needs Python 3.11 or later. 1>&2
exit /b 1

:found
%python% "%~dp0prepare.py" %1
exit /b %errorlevel%
