@echo off
rem Finds Python, and sets up .venv with it for one purpose: app, test or bundle.
setlocal
for /f "usebackq" %%v in ("%~dp0..\.python-version") do set "version=%%v"
set "check=import sys; sys.exit(not sys.version.startswith('%version%.'))"
set "python=python"
%python% -c "%check%" >nul 2>&1
if %errorlevel% equ 0 goto found
set "python=py -%version%"
%python% -c "%check%" >nul 2>&1
if %errorlevel% equ 0 goto found
echo goodgame needs Python %version%. 1>&2
exit /b 1

:found
%python% "%~dp0prepare.py" %1
exit /b %errorlevel%
