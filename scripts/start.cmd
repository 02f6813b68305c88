@echo off
rem Opens goodgame, setting up whatever it needs first. Arguments go to the goodgame command.
call "%~dp0prepare.cmd" app
if %errorlevel% neq 0 goto failed
if "%~1"=="" goto window
"%~dp0..\.venv\Scripts\python.exe" -P -m goodgame %*
exit /b %errorlevel%

:window
rem Apart from this console, which can then be closed.
start "" "%~dp0..\.venv\Scripts\goodgame-window.exe"
exit /b 0

:failed
rem After a double-click, the console would close before the reason could be read.
if "%~1"=="" pause
exit /b 1
