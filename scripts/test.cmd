@echo off
rem Runs the tests, setting up whatever they need first. Arguments go to pytest.
setlocal
cd /d "%~dp0.."
call scripts\prepare.cmd test
if %errorlevel% neq 0 exit /b 1
.venv\Scripts\python.exe -m pytest -n 2 --dist worksteal %*
exit /b %errorlevel%
