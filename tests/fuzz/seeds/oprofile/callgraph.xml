<?xml version="1.0" ?>
<profile schemaversion="3.1" separatedcpus="2" title="opreport -X --callgraph">
<setup><eventsetup id="0" eventname="CYCLES" setupcount="100000"/></setup>
<classes><class name="c0" cpu="0"/><class name="c1" cpu="1"/></classes>
<binary name="/opt/app"><count class="c0">9</count><count class="c1">6</count>
<symbol idref="0"><callers></callers>
<callees><symbol idref="1"><count class="c0">8</count><count class="c1">6</count></symbol>
<symbol idref="0" self="true"><count class="c0">1</count></symbol></callees>
<count class="c0">1</count></symbol>
<symbol idref="1">
<callers><symbol idref="0"><count class="c0">8</count><count class="c1">6</count></symbol>
<symbol idref="1"><count class="c0">30</count></symbol></callers>
<callees><symbol idref="2"><count class="c1">6</count></symbol>
<symbol idref="1"><count class="c0">30</count></symbol>
<symbol idref="1" self="true"><count class="c0">8</count></symbol></callees>
<count class="c0">8</count></symbol>
<module name="/lib/libc.so.6"><count class="c1">6</count>
<symbol idref="2">
<callers><module name="/opt/app"><symbol idref="1"><count class="c1">6</count></symbol></module></callers>
<callees><module name="/lib/libc.so.6"><symbol idref="2" self="true"><count class="c1">6</count></symbol></module></callees>
<count class="c1">6</count></symbol>
</module></binary>
<symboltable>
<symboldata id="0" name="main" startingaddr="00401000"/>
<symboldata id="1" name="walk" startingaddr="00401100"/>
<symboldata id="2" name="memcpy" startingaddr="00080000"/>
</symboltable>
</profile>
