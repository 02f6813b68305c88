@echo off
rem Makes, tests and packs a folder that starts by double-click and needs no Python. It goes into dist.
setlocal
cd /d "%~dp0.."
call scripts\prepare.cmd bundle
if %errorlevel% neq 0 exit /b 1
.venv\Scripts\python.exe -m scripts.bundling.build %*
exit /b %errorlevel%
